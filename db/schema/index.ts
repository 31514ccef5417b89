export * from "./auth";
export * from "./auth-secrets";
export * from "./auth-setup-links";
export * from "./tokens";
