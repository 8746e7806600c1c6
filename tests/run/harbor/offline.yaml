services:
  main:
    network_mode: none
    # Its `sleep` would ignore the usual signal for ten seconds.
    stop_signal: SIGKILL
