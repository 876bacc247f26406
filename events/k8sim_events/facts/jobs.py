"""Facts about Jobs and CronJobs."""
