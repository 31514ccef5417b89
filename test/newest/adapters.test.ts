// The adapters' cases on a real server that depend most on a framework's release. `npm test` runs them all.
import "../sdk/adapters/cases/ai";
import "../sdk/adapters/cases/mcp";
import "../sdk/adapters/cases/guides";
