"""One small file per way of making IR smaller."""
