"""What wraps, combines or evaluates other estimators."""
