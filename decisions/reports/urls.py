from django.urls import path

from decisions.reports.views import assignments, backtest, home, scoreboard

urlpatterns = [
    path("", home.home, name="firm"),
    path("collect/mine/", assignments.mine, name="mine"),
    path("collect/mine/morning-email/", assignments.morning_email, name="morning-email"),
    path("customers/assign/", assignments.assign, name="assign"),
    path("reports/cash/", home.cash_week, name="cash-week"),
    path("reports/backtest/", backtest.backtest, name="backtest"),
    path("reports/backtest/run/", backtest.run_backtest, name="run-backtest"),
    path("reports/backtest/<int:party_id>/", backtest.customer_backtest, name="customer-backtest"),
    path("reports/scoreboard/", scoreboard.scoreboard, name="scoreboard"),
]
