package dev.cyclescope.internal.measure;

import dev.cyclescope.internal.causes.Blame;
import dev.cyclescope.internal.causes.Evidence;
import dev.cyclescope.internal.causes.Row;
import dev.cyclescope.internal.causes.Rows;
import dev.cyclescope.internal.causes.Sign;
import dev.cyclescope.measure.Cause;
import dev.cyclescope.measure.SlowIteration;
import java.util.AbstractList;
import java.util.EnumMap;
import java.util.RandomAccess;

/// The slow iterations, each explained only when it is asked for: there may be millions.
public final class SlowList extends AbstractList<SlowIteration> implements RandomAccess {
    private final Rows rows;
    private final Row row;
    private final Blame blame;
    private final Evidence evidence;
    private final Scale scale;
    private final Moment start;

    SlowList(Rows rows, Blame blame, Evidence evidence, Scale scale, Moment start) {
        this.rows = rows;
        this.row = rows.newRow();
        this.blame = blame;
        this.evidence = evidence;
        this.scale = scale;
        this.start = start;
    }

    @Override
    public int size() {
        return rows.size();
    }

    @Override
    public synchronized SlowIteration get(int position) {
        rows.read(position, row);
        Cause main = blame.weigh(row);
        var described = new EnumMap<Cause, String>(Cause.class);
        for (Cause cause : blame.causes()) {
            described.put(cause, evidence.describe(cause, row));
        }
        return new SlowIteration(
                row.iteration,
                row.tag,
                start.time().plusNanos(Math.round((double) (row.startTicks - start.ticks()) * scale.nanosPerTick())),
                scale.nanos(row.ticks()),
                main,
                described,
                row.has(Sign.RING_OVERFLOW));
    }
}
