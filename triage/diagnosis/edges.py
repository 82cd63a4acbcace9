"""Finds where a run of failing releases ends, when some releases cannot tell."""

from collections.abc import Callable

_UNKNOWNS_TO_GIVE_UP = 3


def find_edge(
    count: int, is_bad: Callable[[int], bool | None], *, last_first: bool = False
) -> tuple[int, int | None]:
    """The last bad index and the good one that follows it, with only unknown ones between.

    Index -1 is known to be bad. Each probe may be a download, so steps start small and double. If
    several in a row cannot tell and none is good, neither will those beyond: the IR is too new.
    """
    bad, good, end, step = -1, None, count, count if last_first else 1
    unknown: set[int] = set()
    while untried := [i for i in range(bad + 1, end) if i not in unknown]:
        probe = untried[min(step, len(untried)) - 1 if end == count else len(untried) // 2]
        step *= 2
        match is_bad(probe):
            case True:
                bad = probe
            case False:
                good = end = probe
            case None:
                unknown.add(probe)
                beyond = sorted(index for index in unknown if index > bad)
                if good is None and len(beyond) >= _UNKNOWNS_TO_GIVE_UP:
                    end = beyond[0]
    return bad, good
