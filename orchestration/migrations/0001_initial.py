import django.core.serializers.json
import django.db.models.deletion
import django.utils.timezone
import pgtrigger.compiler
import pgtrigger.migrations
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Operation',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('key', models.TextField(unique=True)),
                ('effect', models.TextField()),
                ('destination', models.TextField()),
                ('reference', models.TextField(blank=True, db_index=True)),
                ('intent', models.JSONField()),
                ('payload', models.JSONField()),
                ('state', models.TextField(choices=[('pending', 'Waiting to send'), ('sending', 'Sending'), ('stalled', 'Stalled'), ('unknown', 'Outcome unknown'), ('needs_review', 'Needs a person'), ('done', 'Done'), ('failed', 'Refused'), ('closed', 'Withdrawn')])),
                ('failure', models.TextField(blank=True)),
                ('detail', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='OperationReceipt',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.TextField()),
                ('data', models.JSONField(default=dict)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('operation', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='receipts', to='orchestration.operation')),
            ],
        ),
        migrations.CreateModel(
            name='Stop',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.TextField(choices=[('intake', 'Take no new requests'), ('work', 'Suspend work in progress'), ('destination', 'Disable a destination'), ('restore', 'Send nothing until records are compared')])),
                ('name', models.TextField(blank=True)),
                ('reason', models.TextField()),
                ('since', models.DateTimeField(default=django.utils.timezone.now)),
                ('by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='AuditEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('reference', models.TextField(blank=True)),
                ('code', models.TextField()),
                ('data', models.JSONField(default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder)),
                ('manual', models.BooleanField(default=False)),
                ('actor', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'audit entries',
                'indexes': [models.Index(fields=['reference', 'id'], name='audit_by_reference'), models.Index(condition=models.Q(('manual', True)), fields=['id'], name='audit_manual')],
            },
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='auditentry',
            trigger=pgtrigger.compiler.Trigger(name='append_only', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;", hash='fdb654292075f76bbde906e7ba927d7c1679ca0d', operation='UPDATE OR DELETE', pgid='pgtrigger_append_only_8bd16', table='orchestration_auditentry', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='operationreceipt',
            trigger=pgtrigger.compiler.Trigger(name='append_only', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot update or delete rows from % table', TG_TABLE_NAME;", hash='5ab8259c3daee440e5accf19a872aef9deb727f4', operation='UPDATE OR DELETE', pgid='pgtrigger_append_only_6696c', table='orchestration_operationreceipt', when='BEFORE')),
        ),
        migrations.AddConstraint(
            model_name='stop',
            constraint=models.UniqueConstraint(fields=('kind', 'name'), name='one_stop_per_target'),
        ),
    ]
