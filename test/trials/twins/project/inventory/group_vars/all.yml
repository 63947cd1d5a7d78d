ansible_host: 127.0.0.1
mirror: http://127.0.0.1:8000
domain: example.com
revised: false
