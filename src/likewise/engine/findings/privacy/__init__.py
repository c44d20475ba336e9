"""Whether the synthetic text gives away the reference. These checks read every row to its end, and embed none."""

from likewise.engine.findings.privacy.auditing import Audit, audit
from likewise.engine.findings.privacy.outcomes import check_privacy

__all__ = ["Audit", "audit", "check_privacy"]
