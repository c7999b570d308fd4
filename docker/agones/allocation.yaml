# kubectl create -f allocation.yaml -o yaml gives the address and port to hand to a player.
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
