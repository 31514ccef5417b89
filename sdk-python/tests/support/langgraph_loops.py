import httpx
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from .refund_story import QUESTION


def langgraph_loop(kit, *, how, has_async_tool):
    """`how` names the graph's method. Its tool node tells the model of any error, and runs the calls in parallel."""
    tools = [tool(kit.tool(has_async_tool))]
    model = ChatOpenAI(
        model="stand-in",
        base_url=kit.url,
        api_key="none",
        http_client=kit.http(httpx.Client),
        http_async_client=kit.http(httpx.AsyncClient),
    ).bind_tools(tools)

    async def think(state, config):
        # Before Python 3.11, LangGraph streams a model only if it is given the config.
        return {"messages": [await model.ainvoke(state["messages"], config)]}

    def plain_think(state):
        return {"messages": [model.invoke(state["messages"])]}

    builder = StateGraph(MessagesState)
    builder.add_node("model", think if how.startswith("a") else plain_think)
    builder.add_node("tools", ToolNode(tools, handle_tool_errors=True))
    builder.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    graph = builder.compile()
    given, modes = {"messages": [("user", QUESTION)]}, ["messages", "values"]

    def pass_on(mode, item, emit):
        if mode == "messages" and item[1]["langgraph_node"] == "model" and item[0].content:
            emit(item[0].content)

    def invoke(emit):
        return graph.invoke(given)["messages"][-1].content

    async def ainvoke(emit):
        return (await graph.ainvoke(given))["messages"][-1].content

    def stream(emit):
        for mode, item in graph.stream(given, stream_mode=modes):
            pass_on(mode, item, emit)
        return item["messages"][-1].content

    async def astream(emit):
        async for mode, item in graph.astream(given, stream_mode=modes):
            pass_on(mode, item, emit)
        return item["messages"][-1].content

    return {"invoke": invoke, "ainvoke": ainvoke, "stream": stream, "astream": astream}[how]
