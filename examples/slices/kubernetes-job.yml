# One playbook on four controllers. The image holds fettle and the project, with the project as its working folder.
# When the Job has ended: fettle-playbook --merge /results/*.json
apiVersion: batch/v1
kind: Job
metadata:
  name: site
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A slice with a failed host is not run again, and does not stop the others.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: fettle
          image: my-project:latest
          command:
            - sh
            - -c
            - exec fettle-playbook -i hosts site.yml --slice "$((JOB_COMPLETION_INDEX + 1))/4" > "$RESULTS/$JOB_COMPLETION_INDEX.json"
          env:
            - {name: RESULTS, value: /results}
            - {name: ANSIBLE_STDOUT_CALLBACK, value: json}
            # A slice sees the facts of other slices' hosts as they were cached when it started.
            - {name: ANSIBLE_CACHE_PLUGIN, value: redis}
            - {name: ANSIBLE_CACHE_PLUGIN_CONNECTION, value: "redis:6379:0"}
          volumeMounts:
            - {name: results, mountPath: /results}
            - {name: ssh, mountPath: /root/.ssh, readOnly: true}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: site-results} # ReadWriteMany, and empty at the start
        - name: ssh
          secret: {secretName: site-ssh, defaultMode: 0400} # id_ed25519 and known_hosts
