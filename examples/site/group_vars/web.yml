site_name: example.test
app_root: "{{ root }}/{{ inventory_hostname }}"
