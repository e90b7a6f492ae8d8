from django.urls import path

from decisions.reports.views import assignments, backtest, home, scoreboard

urlpatterns = [
    path("", home.home, name="firm"),
    path("mine/", assignments.mine, name="mine"),
    path("mine/morning-email/", assignments.morning_email, name="morning-email"),
    path("customers/assign/", assignments.assign, name="assign"),
    path("cash/", home.cash_week, name="cash-week"),
    path("backtest/", backtest.backtest, name="backtest"),
    path("backtest/run/", backtest.run_backtest, name="run-backtest"),
    path("backtest/<int:party_id>/", backtest.buyer_backtest, name="buyer-backtest"),
    path("scoreboard/", scoreboard.scoreboard, name="scoreboard"),
]
