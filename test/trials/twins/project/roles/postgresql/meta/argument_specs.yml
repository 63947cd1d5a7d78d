argument_specs:
  main:
    short_description: A PostgreSQL server
    options:
      postgresql_databases:
        type: list
        elements: dict
        options:
          name: {type: str, required: true}
          owner: {type: str}
          extensions: {type: list, elements: str}
      postgresql_users: {type: list, elements: dict}
      postgresql_settings: {type: dict}
