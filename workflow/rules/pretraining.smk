rule check_encoder:
    """Fetch and load the encoder here, since compute nodes may have no network."""
    output:
        checked=stages.check_encoder.output,
    log:
        stages.check_encoder.log,
    localrule: True
    params:
        job=stages.check_encoder.parcel,
    script:
        "../scripts/run_job.py"


rule simulate_records:
    """Write simulated 12-lead records in PTB-XL's form."""
    output:
        folder=directory(stages.simulate_records.output),
    log:
        stages.simulate_records.log,
    params:
        job=stages.simulate_records.parcel,
    script:
        "../scripts/run_job.py"


rule train_bridge:
    """Pre-train LeadBridge from one set of leads. It is small enough for a CPU."""
    input:
        simulated=stages.train_bridge.input("simulated"),
    output:
        folder=directory(stages.train_bridge.output),
    log:
        stages.train_bridge.log,
    params:
        job=stages.train_bridge.parcel,
    script:
        "../scripts/run_job.py"


rule embed_subject:
    """One subject's frozen embeddings, which every fold reuses."""
    input:
        waveforms=stages.embed_subject.input("waveforms"),
        pretrained=stages.embed_subject.input("pretrained"),
    output:
        store=directory(stages.embed_subject.output),
    log:
        stages.embed_subject.log,
    params:
        job=stages.embed_subject.parcel,
        gpu_required=plan.gpu_required,
    script:
        "../scripts/run_job.py"
