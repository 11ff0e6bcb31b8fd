"""Pure functions: model in, frozen result out."""
