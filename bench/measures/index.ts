import type { Measure } from "@/bench/harness/measure";
import { effects } from "./effects";
import { hold } from "./hold";
import { pause } from "./pause";
import { steps } from "./steps";
import { transcript } from "./transcript";

export const measures: Measure[] = [pause, hold, steps, effects, transcript];
