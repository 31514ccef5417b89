import type { Params } from "./model.ts";

/** The names of the MCP servers that the provider may call in the course of this request. */
export function remoteServersIn({ tools = [], providerOptions = {} }: Params): string[] {
  // OpenAI and xAI take a server as a tool, and Anthropic as an option.
  const asTools = tools.flatMap((tool) =>
    tool.type === "provider" && tool.id.endsWith(".mcp") ? [String(tool.args.serverLabel ?? tool.name)] : [],
  );
  const asOptions = Object.values(providerOptions).flatMap((options) => options?.mcpServers ?? []);
  return [...asTools, ...asOptions.map((server) => String(Object(server).name))];
}
