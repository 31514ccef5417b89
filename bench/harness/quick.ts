export const isQuick = process.argv.includes("--quick");

/** A size or a duration for a real measurement, and the one with which `--quick` checks that the measure works. */
export const sized = <Size>(full: Size, quick: Size): Size => (isQuick ? quick : full);
