"""The station. Imports neither torch nor scikit-learn."""
