from json import JSONDecoder as AnsibleJSONDecoder, JSONEncoder as AnsibleJSONEncoder  # noqa: F401
