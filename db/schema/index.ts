/**
 * Every table, grouped by area. Where a table stores a record of `lib/domain`, such as `RunRecord`, that type explains
 * each field. Column names are promised, so a few differ from the field that the code knows them by.
 */
export * from "./access/projects";
export * from "./access/sign-in";
export * from "./access/team";
export * from "./alerts";
export * from "./assurance/drills";
export * from "./assurance/reviews";
export * from "./assurance/verdicts";
export * from "./engine/events";
export * from "./engine/fleet";
export * from "./engine/holds";
export * from "./engine/rules";
export * from "./engine/run-parts";
export * from "./engine/runs";
export * from "./engine/streams";
export * from "./engine/trims";
export * from "./engine/usage";
export * from "./shared/audit";
export * from "./shared/columns";
export * from "./shared/commands";
export * from "./upkeep";
