"""The public interface. The package `rulewright` exports all of it."""
