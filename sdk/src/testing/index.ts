export { type ResumeReport, type TestResumeOptions, testResume } from "./test-resume.ts";
