"""What a verdict covers, in sentences. Names from the data stand only between “ and ”."""

from likewise.schema.findings import Checked, CheckedFile, Membership
from likewise.schema.kinds import declaration_of
from likewise.schema.result import Result
from likewise.schema.wording import quoted_names

EARLIER_RULE = (
    "This run is older than the present privacy checks. Only its scored columns were read, a few copies could pass, "
    "and rewording was not looked for; submit it again before you rely on its verdict."
)


def describe_scope(result: Result) -> list[str]:
    sentences = describe_checked(result.checked) if result.checked else [EARLIER_RULE]
    if result.membership:
        sentences.append(describe_membership(result.membership))
    skipped = map(declaration_of, dict.fromkeys(each.kind for each in result.all_checks if each.status == "not_run"))
    if titles := [kind.title.lower() for kind in skipped if result.method.label_column or not kind.needs_labels]:
        sentences.append(f"Checks that could not run: {', '.join(titles)}.")
    return sentences


def describe_checked(checked: Checked) -> list[str]:
    ours, real = checked.synthetic, checked.reference
    sentences = [
        f"Copied wording and personal details were looked for in all {_rows(ours, 'synthetic')}, "
        f"against all {_rows(real, 'reference')}."
    ]
    if ours.texts_compared:
        sentences.append(
            f"Rewording was looked for in {_texts(ours, 'synthetic')}, against {_texts(real, 'reference')}."
        )
        if ours.texts_compared < ours.texts or real.texts_compared < real.texts:
            sentences[-1] += " `likewise clean` and `--sample-size all` look at every one."
    if checked.row_keys:
        sentences.append(f"Left out as row numbers or row ids: the {quoted_names(checked.row_keys, 'field')}.")
    sentences += [
        f"Of the {side} file, {part} were not read."
        for side, file in (("synthetic", ours), ("reference", real))
        for part in file.unread
    ]
    return sentences + describe_waivers(checked)


def describe_waivers(checked: Checked | None) -> list[str]:
    """The sentences that say how a run could leak and still pass."""
    if checked is None:
        return [EARLIER_RULE]
    sentences = []
    if checked.ignored:
        sentences.append(f"Left out on request: the {quoted_names(checked.ignored, 'field')}.")
    if checked.public_reference:
        sentences.append("The reference was declared public, so rows that match it are only listed.")
    return sentences


def describe_membership(membership: Membership) -> str:
    low, high = membership.interval
    reading = "which is above chance, 0.5" if low > 0.5 else "which is not clearly above chance, 0.5"
    return (
        f"Membership inference: nearness to the synthetic text tells reference rows from holdout rows with an AUC of "
        f"{membership.auc:.2f} (95% interval {low:.2f} to {high:.2f}), {reading}."
    )


def _rows(file: CheckedFile, side: str) -> str:
    return f"{file.rows:,} {side} rows" + (f" ({quoted_names(file.fields, 'field')})" if file.fields else "")


def _texts(file: CheckedFile, side: str) -> str:
    share = "all" if file.texts_compared == file.texts else f"{file.texts_compared:,} of"
    return f"{share} {file.texts:,} {side} texts"
