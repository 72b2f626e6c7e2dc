export * from "./client";
export * from "./json";
export * from "./live";
export * from "./problem";
export * from "./queries";
export * from "./session";
