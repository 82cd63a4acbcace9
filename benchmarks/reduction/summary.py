"""The tables and the plot of one run."""

from statistics import median

OURS, WITH_TEST = "iree-triage", "iree-triage --test"
STAGES = ("start", "original", "reruns", "search", "confirming", "blame", "targets", "writing")


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _cell(result):
    if not result["calls"]:
        return "no run"
    cut_off = "" if result["finished"] else "*"
    return f"{result['ops']} ops, {result['calls']} calls, {result['cpu_seconds']:.0f} s{cut_off}"


def _first_at(result, ops):
    """The time and the calls by which it had at most so many ops."""
    return next(((at, calls) for at, left, calls in result["history"] if left <= ops), (0, 0))


def tables(tasks, results):
    tools = list(results[tasks[0].name]["tools"])
    sizes, costs = [], []
    for task in tasks:
        facts, row = task.facts, results[task.name]
        ours = row["tools"][OURS]
        cells = (_cell(row["tools"][tool]) for tool in tools)
        sizes.append([task.name, facts["input"]["ops"], facts["best"]["ops"], *cells])
        costs.append(
            {
                "Task": task.name,
                "Bytes / best": ours["bytes"] / facts["best"]["bytes"],
                "Calls": ours["calls"],
                "Calls to 2x final": _first_at(ours, 2 * ours["ops"])[1],
                "One failing run, s": row["failing_seconds"],
                "Time, s": ours["seconds"],
                "Time / (3 runs + 2 s)": ours["seconds"] / (3 * row["failing_seconds"] + 2),
                "Own CPU, s": ours["own_cpu"],
                "Own share": ours["own_cpu"] / (ours["own_cpu"] + ours["tools_cpu"]),
                "Own MB": round(ours["own_mb"]),
            }
        )
    parts = [_table(["Task", "Input", "Best known", *tools], sizes), _with_medians(costs)]
    for title, key in (("Seconds", "seconds"), ("CPU seconds", "cpu_seconds")):
        laps = {task.name: results[task.name]["tools"][OURS]["stages"] for task in tasks}
        split = [
            {title: name} | {stage: own[stage][key] if stage in own else 0.0 for stage in STAGES}
            for name, own in laps.items()
        ]
        parts.append(_with_medians(split))
    return "\n\n".join([*parts, *_races(tasks, results)])


def _with_medians(rows):
    first, *columns = rows[0]
    rows = [*rows, {first: "median"} | {key: median(row[key] for row in rows) for key in columns}]
    shown = [[f"{v:.2f}" if isinstance(v, float) else v for v in row.values()] for row in rows]
    return _table([first, *columns], shown)


def _races(tasks, results):
    """Where a peer at least halves the ops: how soon each had the peer's final size."""
    for task in tasks:
        row = results[task.name]
        for peer, theirs in row["tools"].items():
            if not peer.startswith(OURS) and 2 * theirs["ops"] <= task.facts["input"]["ops"]:
                their_time = _first_at(theirs, theirs["ops"])[0] - theirs["history"][0][0]
                ours = row["tools"][OURS]
                our_time = _first_at(ours, theirs["ops"])[0] - ours["checked"]
                yield (
                    f"{task.name}: {peer} reaches {theirs['ops']} ops in {their_time:.1f} s, "
                    f"iree-triage in {our_time:.2f} s."
                )


def plot(tasks, results, path):
    import matplotlib.pyplot as plt

    columns = min(5, len(tasks))
    rows = -(-len(tasks) // columns)
    figure, grid = plt.subplots(rows, columns, figsize=(13, 2.3 * rows), squeeze=False)
    for axes in grid.flat[len(tasks) :]:
        axes.axis("off")
    for task, axes in zip(tasks, grid.flat, strict=False):
        for tool, result in results[task.name]["tools"].items():
            points = [(0, task.facts["input"]["ops"]), *(each[:2] for each in result["history"])]
            points.append((result["seconds"], result["ops"]))
            width = 2.2 if tool == OURS else 1
            axes.step(*zip(*points, strict=True), where="post", label=tool, linewidth=width)
        axes.set(yscale="log", ylim=(3, 2000))
        axes.set_title(task.name, fontsize=9)
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(), loc="lower right", bbox_to_anchor=(0.98, 0.07)
    )
    figure.supxlabel("seconds")
    figure.supylabel("ops left")
    figure.tight_layout()
    figure.savefig(path, dpi=80)
