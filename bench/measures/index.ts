import type { Measure } from "@/bench/harness/measure";
import { pause } from "./pause";
import { steps } from "./steps";

export const measures: Measure[] = [pause, steps];
