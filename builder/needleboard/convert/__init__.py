"""Turn what tools write into findings: SARIF, GitHub review comments, JSON, JSON Lines and CSV."""

from needleboard.convert.output import ToolOutput
from needleboard.convert.reading import read_findings

__all__ = ["ToolOutput", "read_findings"]
