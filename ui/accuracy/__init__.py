"""The Accuracy tab: backtest results and the evaluation of forecast snapshots."""
