# kubectl create -f allocation.yaml -o yaml gives the address and port to hand to a player.
# For a party, put its size in place of each 1.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    # A server that is in use and has room, or else a fresh one.
    - matchLabels:
        agones.dev/fleet: tickflock
      gameServerState: Allocated
      counters:
        players:
          minAvailable: 1
    - matchLabels:
        agones.dev/fleet: tickflock
      gameServerState: Ready
      counters:
        players:
          minAvailable: 1
  # Reserves the place, so that a burst of allocations cannot overfill a server.
  counters:
    players:
      action: Increment
      amount: 1
