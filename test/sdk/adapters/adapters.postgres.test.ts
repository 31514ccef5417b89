// One file to Vitest, so that the frameworks are loaded, and the server started, only once.
import "./cases/shared";
import "./cases/ai";
import "./cases/langgraph";
import "./cases/openai-agents";
import "./cases/mcp";
import "./cases/doubt";
import "./cases/guides";
