"""Serving the model from SageMaker's own XGBoost container."""
