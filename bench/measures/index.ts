import type { Measure } from "@/bench/harness/measure";
import { operatorConsole } from "./console";
import { effects } from "./effects";
import { fleet } from "./fleet";
import { forecast } from "./forecast";
import { hold } from "./hold";
import { latency } from "./latency";
import { pages } from "./pages";
import { pause } from "./pause";
import { saturation } from "./saturation";
import { soak } from "./soak";
import { steps } from "./steps";
import { timeline } from "./timeline";
import { transcript } from "./transcript";

export const measures: Measure[] = [
  pause,
  hold,
  steps,
  effects,
  transcript,
  latency,
  saturation,
  fleet,
  soak,
  operatorConsole,
  timeline,
  pages,
  forecast,
];
