galaxy_info: {description: Releases in folders with a link to the current one, min_ansible_version: 2.9}
dependencies:
  - {role: account, account_name: "{{ release_user }}"}
