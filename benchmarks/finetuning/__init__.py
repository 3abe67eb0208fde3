"""Whether a model that is tuned on an application's export points better on it."""
