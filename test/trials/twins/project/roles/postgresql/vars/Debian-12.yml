postgresql_version: 15
postgresql_packages: [postgresql, python3-psycopg2]
