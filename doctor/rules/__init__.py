"""Small named checks: a case and a plan in, problems out. Add yours to RULES in registry.py."""
