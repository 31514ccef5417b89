import type { Measure } from "@/bench/harness/measure";
import { operatorConsole } from "./console";
import { effects } from "./effects";
import { fleet } from "./fleet";
import { forecast } from "./forecast";
import { hold } from "./hold";
import { latency } from "./latency";
import { pause } from "./pause";
import { review } from "./review";
import { saturation } from "./saturation";
import { soak } from "./soak";
import { steps } from "./steps";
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
  review,
  forecast,
];
