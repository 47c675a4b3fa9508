import django.contrib.postgres.constraints
import django.contrib.postgres.fields.ranges
import django.db.models.deletion
import django.db.models.functions.text
import pgtrigger.compiler
import pgtrigger.migrations
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('approvals', '0002_initial'),
        ('loans', '0001_initial'),
        ('orchestration', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='loan',
            name='receipt',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='orchestration.operationreceipt'),
        ),
        migrations.AddField(
            model_name='loan',
            name='requester',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='custody',
            name='loan',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='custodies', to='loans.loan'),
        ),
        migrations.AddField(
            model_name='claim',
            name='loan',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='claims', to='loans.loan'),
        ),
        migrations.AddField(
            model_name='booking',
            name='loan',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='bookings', to='loans.loan'),
        ),
        migrations.AddField(
            model_name='loanrequest',
            name='author',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='loanrequest',
            name='loan',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='requests', to='loans.loan'),
        ),
        migrations.AddField(
            model_name='loanrequest',
            name='proposal',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='approvals.proposal'),
        ),
        migrations.AddField(
            model_name='loan',
            name='change',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='loans.loanrequest'),
        ),
        migrations.AddField(
            model_name='loan',
            name='request',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='loans.loanrequest'),
        ),
        migrations.AddConstraint(
            model_name='stray',
            constraint=models.UniqueConstraint(fields=('reference', 'destination'), name='one_stray_per_loan'),
        ),
        migrations.AddField(
            model_name='strayunit',
            name='loan',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='loans.loan'),
        ),
        migrations.AddField(
            model_name='strayunit',
            name='stray',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='units', to='loans.stray'),
        ),
        migrations.AddField(
            model_name='unit',
            name='model',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='units', to='loans.equipmentmodel'),
        ),
        migrations.AddField(
            model_name='strayunit',
            name='unit',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='loans.unit'),
        ),
        migrations.AddField(
            model_name='downtime',
            name='unit',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='downtimes', to='loans.unit'),
        ),
        migrations.AddField(
            model_name='custody',
            name='unit',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='custodies', to='loans.unit'),
        ),
        migrations.AddField(
            model_name='claim',
            name='unit',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='claims', to='loans.unit'),
        ),
        migrations.AddConstraint(
            model_name='person',
            constraint=models.UniqueConstraint(django.db.models.functions.text.Lower('username'), name='one_person_per_username'),
        ),
        migrations.AddConstraint(
            model_name='equipmentmodel',
            constraint=models.UniqueConstraint(django.db.models.functions.text.Lower('name'), name='one_model_per_name'),
        ),
        migrations.AddConstraint(
            model_name='alias',
            constraint=models.UniqueConstraint(django.db.models.functions.text.Lower('phrase'), models.F('model'), name='one_alias_per_phrase_and_model'),
        ),
        migrations.AddConstraint(
            model_name='kititem',
            constraint=models.UniqueConstraint(fields=('kit', 'model'), name='one_line_per_model'),
        ),
        migrations.AddConstraint(
            model_name='booking',
            constraint=models.UniqueConstraint(fields=('key',), name='one_booking_per_operation'),
        ),
        migrations.AddConstraint(
            model_name='booking',
            constraint=models.UniqueConstraint(condition=models.Q(('action__in', ['book', 'change']), models.Q(('status', 'failed'), _negated=True)), fields=('proposal', 'destination'), name='version_carried_out_once'),
        ),
        migrations.AddConstraint(
            model_name='booking',
            constraint=models.UniqueConstraint(condition=models.Q(('status', 'live')), fields=('loan', 'destination'), name='one_live_booking'),
        ),
        migrations.AddConstraint(
            model_name='booking',
            constraint=models.UniqueConstraint(condition=models.Q(('status', 'pending')), fields=('loan', 'destination'), name='one_unsettled_booking'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='booking',
            trigger=pgtrigger.compiler.Trigger(name='booking_needs_approval', sql=pgtrigger.compiler.UpsertTriggerSql(condition="WHEN (NEW.action IN ('book', 'change'))", func="\n                    IF NOT EXISTS (\n                        SELECT FROM approvals_review review\n                        JOIN approvals_proposal proposal ON proposal.id = review.proposal_id\n                        JOIN loans_loan loan ON loan.reference = proposal.reference\n                        WHERE proposal.id = NEW.proposal_id AND loan.id = NEW.loan_id\n                          AND review.status = 'approved'\n                    ) THEN\n                        RAISE check_violation USING MESSAGE = 'A booking needs its loan approved';\n                    END IF;\n                    RETURN NEW;\n                ", hash='478fac2575560a68a59156205368e7587b8c1d06', operation='INSERT', pgid='pgtrigger_booking_needs_approval_fe35c', table='loans_booking', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='booking',
            trigger=pgtrigger.compiler.Trigger(name='booking_keeps_its_terms', sql=pgtrigger.compiler.UpsertTriggerSql(condition='WHEN (OLD."loan_id" IS DISTINCT FROM (NEW."loan_id") OR OLD."proposal_id" IS DISTINCT FROM (NEW."proposal_id") OR OLD."destination" IS DISTINCT FROM (NEW."destination") OR OLD."action" IS DISTINCT FROM (NEW."action") OR OLD."key" IS DISTINCT FROM (NEW."key") OR OLD."unit_ids" IS DISTINCT FROM (NEW."unit_ids"))', func="RAISE EXCEPTION 'pgtrigger: Cannot update rows from % table', TG_TABLE_NAME;", hash='7f559089e572841113e3c2193f26ea276356ba51', operation='UPDATE', pgid='pgtrigger_booking_keeps_its_terms_51474', table='loans_booking', when='BEFORE')),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='booking',
            trigger=pgtrigger.compiler.Trigger(name='booking_is_kept', sql=pgtrigger.compiler.UpsertTriggerSql(func="RAISE EXCEPTION 'pgtrigger: Cannot delete rows from % table', TG_TABLE_NAME;", hash='c46cf3bf1b31863e7cf8525cb785f6376c1e9cb7', operation='DELETE', pgid='pgtrigger_booking_is_kept_e0589', table='loans_booking', when='BEFORE')),
        ),
        migrations.AddIndex(
            model_name='loanrequest',
            index=models.Index(condition=models.Q(('state__in', ['approved', 'committing', 'needs_information', 'ready_for_review', 'received', 'reconciling'])), fields=['ends_at'], name='request_waiting'),
        ),
        migrations.AddIndex(
            model_name='loan',
            index=models.Index(fields=['borrower', '-id'], name='loan_by_borrower'),
        ),
        migrations.AddIndex(
            model_name='loan',
            index=models.Index(fields=['requester', '-id'], name='loan_by_requester'),
        ),
        migrations.AddIndex(
            model_name='loan',
            index=models.Index(fields=['state', 'starts_at'], name='loan_by_start'),
        ),
        migrations.AddIndex(
            model_name='loan',
            index=models.Index(condition=models.Q(('state__in', ['cancelled', 'expired', 'rejected', 'returned']), _negated=True), fields=['state', 'ends_at'], name='loan_by_end'),
        ),
        migrations.AddIndex(
            model_name='loan',
            index=models.Index(condition=models.Q(('why__in', ['loan.adjust_failed', 'loan.release_failed', 'loan.service_failed'])), fields=['id'], name='loan_needs_recovery'),
        ),
        migrations.AddConstraint(
            model_name='loan',
            constraint=models.UniqueConstraint(fields=('reference',), name='one_loan_per_reference'),
        ),
        migrations.AddConstraint(
            model_name='loan',
            constraint=models.UniqueConstraint(condition=models.Q(('submission_key__isnull', False)), fields=('requester', 'submission_key'), name='one_loan_per_submission'),
        ),
        migrations.AddConstraint(
            model_name='loan',
            constraint=models.CheckConstraint(condition=models.Q(('starts_at__lt', models.F('ends_at'))), name='loan_ends_after_it_starts'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='loan',
            trigger=pgtrigger.compiler.Trigger(name='confirmed_needs_receipt', sql=pgtrigger.compiler.UpsertTriggerSql(condition='WHEN (NEW."state" = \'confirmed\')', func="\n                    IF NOT EXISTS (\n                        SELECT FROM orchestration_operationreceipt receipt\n                        JOIN orchestration_operation operation\n                          ON operation.id = receipt.operation_id\n                        WHERE receipt.id = NEW.receipt_id AND operation.reference = NEW.reference\n                    ) THEN\n                        RAISE check_violation USING MESSAGE = 'A confirmed loan needs its receipt';\n                    END IF;\n                    RETURN NEW;\n                ", hash='0e9f964040e28770cdebc1d6e1c0846e9c6619aa', operation='INSERT OR UPDATE', pgid='pgtrigger_confirmed_needs_receipt_837c0', table='loans_loan', when='BEFORE')),
        ),
        migrations.AddIndex(
            model_name='unit',
            index=models.Index(fields=['model', 'id'], name='unit_by_model'),
        ),
        migrations.AddConstraint(
            model_name='unit',
            constraint=models.UniqueConstraint(django.db.models.functions.text.Lower('tag'), name='one_unit_per_tag'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='unit',
            trigger=pgtrigger.compiler.Trigger(name='custodies_follow', sql=pgtrigger.compiler.UpsertTriggerSql(condition='WHEN (NEW.model_id <> OLD.model_id)', func='\n                    UPDATE loans_custody SET model_id = NEW.model_id WHERE unit_id = NEW.id;\n                    RETURN NULL;\n                ', hash='9b722ebf6ccffa19e6cf8e810679d06248d2112c', operation='UPDATE', pgid='pgtrigger_custodies_follow_6fdc8', table='loans_unit', when='AFTER')),
        ),
        migrations.AddIndex(
            model_name='custody',
            index=models.Index(condition=models.Q(('back_at__isnull', True)), fields=['due_at'], name='custody_due'),
        ),
        migrations.AddIndex(
            model_name='custody',
            index=models.Index(condition=models.Q(('loan__isnull', False)), fields=['out_at'], name='custody_lent'),
        ),
        migrations.AddIndex(
            model_name='custody',
            index=models.Index(condition=models.Q(('loan__isnull', False)), fields=['back_at'], include=('unit', 'model', 'out_at'), name='custody_use'),
        ),
        migrations.AddIndex(
            model_name='custody',
            index=models.Index(condition=models.Q(('loan__isnull', False)), fields=['model', 'back_at'], include=('out_at',), name='custody_use_by_model'),
        ),
        migrations.AddConstraint(
            model_name='custody',
            constraint=models.UniqueConstraint(condition=models.Q(('back_at__isnull', True)), fields=('unit',), name='one_holder_per_unit'),
        ),
        pgtrigger.migrations.AddTrigger(
            model_name='custody',
            trigger=pgtrigger.compiler.Trigger(name='of_its_units_model', sql=pgtrigger.compiler.UpsertTriggerSql(func='\n                    SELECT model_id INTO NEW.model_id FROM loans_unit WHERE id = NEW.unit_id;\n                    RETURN NEW;\n                ', hash='f4ab5660e8e8ca02f2549109b36fac6a5b1520af', operation='INSERT', pgid='pgtrigger_of_its_units_model_93ed1', table='loans_custody', when='BEFORE')),
        ),
        migrations.AddConstraint(
            model_name='claim',
            constraint=django.contrib.postgres.constraints.ExclusionConstraint(expressions=[(models.Func('unit', 'unit', models.Value('[]'), function='int8range', output_field=django.contrib.postgres.fields.ranges.BigIntegerRangeField()), '&&'), ('period', '&&')], name='claims_never_overlap'),
        ),
    ]
