"""Business models, and the sales at which a budget is earned back."""

import math
from typing import Annotated, Any

from toolcrib.context import ReadContext
from toolcrib.core.errors import ToolError
from toolcrib.core.shipped import load_data
from toolcrib.core.tool import Arg, Result, tool
from toolcrib.modules.gamedev.amounts import dollars
from toolcrib.modules.gamedev.vocabulary import names_of


def sales_to_cover(cost: float, price: float, tiers: list[list[float]], fee_per_sale: float) -> int | None:
    """Sales that earn `cost`, where each tier is [gross revenue at which it starts, the store's share]."""
    sales = 0.0
    ends = [start for start, _ in tiers[1:]] + [math.inf]
    for (start, share), end in zip(tiers, ends, strict=True):
        kept = price * (1 - share) - fee_per_sale
        if kept <= 0:
            break
        in_tier = (end - start) / price
        if cost <= in_tier * kept:
            return math.ceil(round(sales + cost / kept, 6))
        sales, cost = sales + in_tier, cost - in_tier * kept
    return None


def _break_even(store: Any, price: float | None, budget: float | None, deductions: float) -> Result:
    entry = {key: store[key] for key in ("store", "terms", "as_of")}
    entry |= {"store_share": store["tiers"][0][1], "entry_fee": store["entry_fee"]}
    if price:
        paid, fee = price * (1 - deductions), store.get("fee_per_sale", 0)
        entry["net_per_sale"] = round(paid * (1 - entry["store_share"]) - fee, 2)
        if budget is not None:
            entry["units"] = sales_to_cover(budget + store["entry_fee"], paid, store["tiers"], fee)
            if entry["units"] is None:
                entry["problem"] = "At this price the fees take the whole of each sale."
    return entry


def _models(rules: Any, traits: set[str], price: float | None) -> list[Result]:
    if price is not None:
        traits = traits | {"a price" if price else "a free game"}
    models = [
        {
            "model": name,
            "how": rule["how"],
            "suits": [trait for trait in rule["suits"] if trait in traits],
            "clashes_with": [trait for trait in rule["clashes"] if trait in traits],
            "risk": rule["risk"],
        }
        for name, rule in rules["models"].items()
    ]
    return sorted(models, key=lambda model: (len(model["clashes_with"]), -len(model["suits"])))


@tool()
def read_gamedev_monetization(
    ctx: ReadContext,
    platform: Annotated[str, Arg("pc, mobile, console, web, vr, or a store such as steam", max_length=200)],
    genre: Annotated[str, Arg("Such as puzzle or rpg", max_length=200)],
    audience: Annotated[str, Arg("Such as children, casual or core", max_length=500)] = "",
    price: Annotated[str, Arg("US dollars a copy; 0 for a free game", max_length=40)] = "",
    budget: Annotated[str, Arg("US dollars to earn back, such as 50000 or $50k", max_length=40)] = "",
    deductions: Annotated[
        float, Arg("Share of the price lost to discounts, refunds and sales tax", minimum=0, maximum=0.95)
    ] = 0,
    revenue_per_install: Annotated[
        float | None, Arg("For a free game: dollars that you keep per install", minimum=0.0001, maximum=1000)
    ] = None,
) -> Result:
    """Business models that suit a platform, genre and audience, and the copies needed to break even in
    each store, from dated store terms and stated assumptions."""
    rules = load_data("gamedev", "money.toml")
    platforms = names_of("platform", platform)
    if not platforms:
        known = ", ".join(load_data("gamedev", "vocabulary.toml")["platform"])
        raise ToolError("invalid_arguments", f"No rule covers the platform {platform!r}. Use: {known}.")
    stores: list[str] = []
    for family, members in rules["families"].items():
        stores += [name for name in members if name in platforms] or (members if family in platforms else [])
    families = {rules["stores"].get(name, {}).get("family", name) for name in platforms}
    genres, audiences = names_of("genre", genre), names_of("audience", audience)
    for kind, text, found in (("genre", genre, genres), ("audience", audience, audiences)):
        if text and not found:
            ctx.notice(f"No rule covers the {kind} {text!r}, so it did not affect the order of the models.")

    each, total = dollars(price), dollars(budget)
    if each and each < 0.01:
        raise ToolError("invalid_arguments", "price must be 0, or at least one cent.")
    break_even: Result = {
        "price": each,
        "budget": total,
        "stores": [_break_even(rules["stores"][n], each, total, deductions) for n in dict.fromkeys(stores)],
        "assumptions": [
            "Each store is taken alone: units earn back the budget and its entry fee, within one year.",
            f"{deductions:.0%} of the price is lost to discounts, refunds and sales tax (set `deductions`).",
            "No publisher's share, engine royalty or income tax. Marketing counts only if in the budget.",
            "Store terms held at as_of. Confirm them before you rely on them.",
        ],
    }
    if total is not None and revenue_per_install:
        break_even["installs"] = math.ceil(round(total / revenue_per_install, 6))
    elif total is None or not each:
        ctx.notice("For a break-even, give budget in dollars, and price or (if free) revenue_per_install.")
    return {
        "models": _models(rules, {*families, *genres, *audiences}, each),
        "models_basis": "From a rule file: fewest clashes first, then most matches. No sales are predicted.",
        "break_even": break_even,
        "cautions": [rules["cautions"][name] for name in audiences if name in rules["cautions"]],
    }
