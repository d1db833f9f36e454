# NAME

sleet-%command% - %summary%

@help %command%

# SEE ALSO

*sleet*(1), which explains values and exit statuses and says where the full manual is.
