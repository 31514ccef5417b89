import type { Measure } from "@/bench/harness/measure";
import { busy } from "./busy";
import { operatorConsole } from "./console";
import { effects } from "./effects";
import { fleet } from "./fleet";
import { forecast } from "./forecast";
import { gateway } from "./gateway";
import { hold } from "./hold";
import { hook } from "./hook";
import { latency } from "./latency";
import { longFunction } from "./long-function";
import { otherHolds } from "./other-holds";
import { pages } from "./pages";
import { pause } from "./pause";
import { projects } from "./projects";
import { python } from "./python";
import { rules } from "./rules";
import { saturation } from "./saturation";
import { scale } from "./scale";
import { soak } from "./soak";
import { steps } from "./steps";
import { streams } from "./streams";
import { timeline } from "./timeline";
import { transcript } from "./transcript";
import { wideStep } from "./wide-step";

export const measures: Measure[] = [
  pause,
  hold,
  steps,
  effects,
  python,
  transcript,
  latency,
  streams,
  gateway,
  hook,
  saturation,
  otherHolds,
  rules,
  wideStep,
  longFunction,
  projects,
  fleet,
  scale,
  busy,
  soak,
  operatorConsole,
  timeline,
  pages,
  forecast,
];
