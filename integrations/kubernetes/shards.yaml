# Shares a run among four pods. Afterwards, run `troth merge /results/shard-*.json` with the same volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: troth-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: troth
          image: your-project # It holds Troth, your specs and code, and their toolchains.
          workingDir: /project
          command: [bash, -c]
          args:
            # A failed check is a result for the merge to judge, and no reason to run the pod again.
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              troth test --mutate --shard "$shard/4" --json >"/results/shard-$shard.json" || test $? = 1
          volumeMounts:
            - name: results
              mountPath: /results
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: troth-results
