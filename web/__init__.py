"""The diary in the browser. Loads no model."""
