# The same items as an lm-eval task.
task: stand_in
dataset_path: json
dataset_kwargs: { data_files: { test: items.jsonl } }
test_split: test
output_type: generate_until
doc_to_text: "{{ id }} {{ question }}\n{{ options | join('\n') }}"
doc_to_target: answer
generation_kwargs: { until: ["\n"] }
metric_list: [{ metric: exact_match }]
