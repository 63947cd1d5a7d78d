postgresql_hba:
  - {type: local, database: all, user: postgres, method: peer}
  - {type: host, database: all, user: all, address: 127.0.0.1/32, method: scram-sha-256}
