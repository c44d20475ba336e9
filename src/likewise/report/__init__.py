"""HTML reports, and the styles and macros that other pages share with them."""

from likewise.report.environment import create_environment, stylesheet
from likewise.report.render import render_ranking, render_report, render_summary

__all__ = ["create_environment", "render_ranking", "render_report", "render_summary", "stylesheet"]
