"""LangGraph as a contender, with `sync` durability. It has no worker queue of its own.

Its graph API is used because there `sync` commits each step before the next begins. In its
functional API, a task's result is saved in the background. A saver runs one statement at a time
even on a pool, so each concurrent run gets a saver and a connection of its own.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypedDict

from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from psycopg import AsyncConnection, Connection
from psycopg.rows import dict_row

from benchmarks.engine import workloads

CONNECTION = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}


class State(TypedDict, total=False):
    run: str
    steps: int
    number: int
    total: int
    result: dict[str, Any]


def one_step(state: State) -> State:
    result = workloads.do_step(state["run"], state["number"])
    total = state["total"] + result["number"]
    return {"result": result, "number": state["number"] + 1, "total": total}


def question(state: State) -> State:
    """Shares a node with the third step, so that asking costs no extra checkpoint."""
    return one_step({**state, "total": state["total"] + interrupt("How many?")})


def onward(state: State) -> str:
    return "step" if state["number"] < state["steps"] else END


def as_async(function: Any) -> Any:
    async def wrapper(state: State) -> Any:
        return function(state)

    return wrapper


def graphs(saver: Any, wrap: Any) -> dict[str, Any]:
    chain = StateGraph(State).add_node("step", wrap(one_step)).add_edge(START, "step")
    chain.add_conditional_edges("step", wrap(onward))
    asking = StateGraph(State)
    nodes = {"a": one_step, "b": one_step, "c": question, "d": one_step}
    for name, node in nodes.items():
        asking.add_node(name, wrap(node))
    for before, after in pairwise([START, *nodes, END]):
        asking.add_edge(before, after)
    return {"chain": chain.compile(checkpointer=saver), "ask": asking.compile(checkpointer=saver)}


def call(run: str, steps: int = 0) -> dict[str, Any]:
    return {
        "input": {"run": run, "steps": steps, "number": 0, "total": 0},
        "config": {"configurable": {"thread_id": run}, "recursion_limit": steps + 10},
        "durability": "sync",
    }


def resume(run: str) -> dict[str, Any]:
    return {**call(run), "input": Command(resume=workloads.ANSWER)}


class WithThreads(workloads.Contender):
    def __init__(self, url: str, at_once: int) -> None:
        super().__init__(at_once)
        with PostgresSaver.from_conn_string(url) as saver:
            saver.setup()
        self.free = [self.connect(url) for _ in range(at_once)]

    def connect(self, url: str) -> dict[str, Any]:
        saver = PostgresSaver(Connection.connect(url, **CONNECTION))
        return graphs(saver, lambda function: function)

    @contextmanager
    def graph(self, name: str) -> Iterator[Any]:
        taken = self.free.pop()
        yield taken[name]
        self.free.append(taken)

    def chain(self, run: str, steps: int) -> Any:
        with self.graph("chain") as graph:
            return graph.invoke(**call(run, steps))["total"]

    def ask(self, run: str) -> Any:
        with self.graph("ask") as graph:
            graph.invoke(**call(run))

    def answer(self, run: str) -> Any:
        with self.graph("ask") as graph:
            return graph.invoke(**resume(run))["total"]


class WithAsyncio(WithThreads):
    def connect(self, url: str) -> dict[str, Any]:
        async def saver() -> AsyncPostgresSaver:
            return AsyncPostgresSaver(await AsyncConnection.connect(url, **CONNECTION))

        return graphs(self.loop.run_until_complete(saver()), as_async)

    async def chain(self, run: str, steps: int) -> int:
        with self.graph("chain") as graph:
            return (await graph.ainvoke(**call(run, steps)))["total"]

    async def ask(self, run: str) -> None:
        with self.graph("ask") as graph:
            await graph.ainvoke(**call(run))

    async def answer(self, run: str) -> int:
        with self.graph("ask") as graph:
            return (await graph.ainvoke(**resume(run)))["total"]


if __name__ == "__main__":
    _, variant, url, *arguments = sys.argv
    at_once, style = variant.split()
    contender = {"threads": WithThreads, "tasks": WithAsyncio}[style](url, int(at_once))
    workloads.main(contender, url, *arguments)
