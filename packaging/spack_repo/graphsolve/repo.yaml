repo:
  namespace: graphsolve
  api: v2.0
