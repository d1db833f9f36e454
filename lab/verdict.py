"""How lab/compare states a figure beside its target."""


def judge(name: str, figure: float, unit: str, relation: str, target: float | None,
          detail: str) -> bool:
    """Prints one line, and returns False for a miss. `relation` is "<=" or ">="."""
    if target is None:
        print(f"{name}: no target: {figure:.2f}{unit}; {detail}", flush=True)
        return True
    met = figure <= target if relation == "<=" else figure >= target
    print(f"{name}: {'met' if met else 'MISSED'}: {figure:.2f}{unit}, target {relation} "
          f"{target:g}{unit}; {detail}", flush=True)
    return met


def miss(name: str, reason: str) -> bool:
    print(f"{name}: MISSED: {reason}", flush=True)
    return False
