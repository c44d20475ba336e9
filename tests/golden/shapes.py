"""The inputs whose answers are pinned, all made from the bundled example.

`python -m tests.golden.shapes` pins them anew. Do that only for a change that the changelog explains.
"""

import csv
import json
from pathlib import Path

import likewise

EXAMPLES = Path(__file__).parents[2] / "examples"
PINNED = Path(__file__).with_name("results.json")
SCORES = ("synthetic_data_quality_score", "semantic_similarity", "structure_similarity")


def texts(name):
    with (EXAMPLES / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [row["text"] for row in csv.DictReader(file)]


def pairs(name):
    rows = [text for text in texts(name) if text]
    return [{"question": question, "answer": answer} for question, answer in zip(rows[::2], rows[1::2], strict=False)]


def chats(name):
    return [
        {"messages": [{"role": "user", "content": row["question"]}, {"role": "assistant", "content": row["answer"]}]}
        for row in pairs(name)
    ]


def documents(name):
    rows = texts(name)
    return [" ".join(rows[start : start + 10]) for start in range(0, len(rows), 10)]


def chinese(subjects, endings):
    return [f"{subject}{ending}" for subject in subjects.split() for ending in endings.split()]


def example(run):
    return likewise.evaluate(EXAMPLES / "reference.csv", EXAMPLES / f"{run}.csv", label_column="label")


SHAPES = {
    "run-1": lambda: example("run-1"),
    "run-2": lambda: example("run-2"),
    "run-3": lambda: example("run-3"),
    "sampled": lambda: likewise.evaluate(texts("reference"), texts("run-1"), sample_size=50, seed=3),
    "holdout": lambda: likewise.evaluate(texts("reference")[:100], texts("run-3"), holdout=texts("reference")[100:]),
    "columns": lambda: likewise.evaluate(pairs("reference"), pairs("run-2"), column=["question", "answer"]),
    "chats": lambda: likewise.evaluate(chats("reference"), chats("run-3")),
    "documents": lambda: likewise.evaluate(documents("reference"), documents("run-3")),
    "no spaces": lambda: likewise.evaluate(
        chinese("房间 早餐 前台 泳池 电梯 停车场", "很干净。 有点吵，晚上睡不好。 一般般 比照片上小。 还不错！ 太旧了"),
        chinese(
            "酒店 服务 位置 餐厅 大堂 设施", "令人满意。 非常出色，值得推荐。 无可挑剔。 有待改进。 十分方便。 很棒。"
        ),
    ),
}


def answer(result):
    return {
        "verdict": result.verdict,
        "scores": {name: [getattr(result, name).score, *getattr(result, name).interval] for name in SCORES},
        "classic": [getattr(result.classic, name) for name in SCORES],
        "statistics": result.statistics.model_dump(),
        "findings": {f"{each.kind} {each.column or ''}".strip(): each.rows for each in result.findings},
        "measures": {each.name: [each.value, each.real_value] for each in result.measures},
    }


if __name__ == "__main__":
    answers = (
        f"{json.dumps(name)}: {{\n"
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in answer(run()).items())
        + "\n}"
        for name, run in SHAPES.items()
    )
    PINNED.write_text("{\n" + ",\n".join(answers) + "\n}\n", encoding="utf-8")
