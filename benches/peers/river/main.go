// River's part in the benchmark: `river SETTINGS TASKS MILLISECONDS ROUNDS`.
// It works on all cores in one process, and prints the median seconds that a round of tasks takes.
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"golang.org/x/sys/unix"
)

const pause = 20 * time.Millisecond

type task struct{}

func (task) Kind() string { return "task" }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func threadTime() time.Duration {
	var now unix.Timespec
	must(0, unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now))
	return time.Duration(now.Nano())
}

func spin(length time.Duration) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for until := threadTime() + length; threadTime() < until; {
	}
}

func main() {
	number := func(position int) int { return must(strconv.Atoi(os.Args[position])) }
	tasks, length, rounds := number(2), time.Duration(number(3))*time.Millisecond, number(4)
	ctx := context.Background()
	pool := must(pgxpool.New(ctx, os.Getenv("DATABASE_URL")))
	driver, quiet := riverpgxv5.New(pool), slog.New(slog.DiscardHandler)
	must(must(rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})).Migrate(ctx, rivermigrate.DirectionUp, nil))
	must(pool.Exec(ctx, "TRUNCATE river_job"))

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[task]) error {
		if length > 0 {
			spin(length)
		}
		return nil
	}))
	settings := map[string]river.QueueConfig{
		// Those of its own `river bench`.
		"bench": {MaxWorkers: 2000, FetchCooldown: 2 * time.Millisecond, FetchPollInterval: 20 * time.Millisecond},
		// For tasks that keep a core busy, with the shortest cooldown that it allows.
		"few-workers": {MaxWorkers: 16 * runtime.NumCPU(), FetchCooldown: time.Millisecond},
	}[os.Args[1]]
	client := must(river.NewClient(driver, &river.Config{
		FetchCooldown: settings.FetchCooldown,
		Logger:        quiet,
		Queues:        map[string]river.QueueConfig{river.QueueDefault: settings},
		Workers:       workers,
	}))
	// These come after the commit.
	completed, _ := client.SubscribeConfig(&river.SubscribeConfig{ChanSize: tasks, Kinds: []river.EventKind{river.EventKindJobCompleted}})
	must(0, client.Start(ctx))
	time.Sleep(500 * time.Millisecond)

	jobs := slices.Repeat([]river.InsertManyParams{{Args: task{}}}, tasks)
	var times []float64
	for range rounds {
		time.Sleep(pause)
		started := time.Now()
		must(client.InsertManyFast(ctx, jobs))
		for range tasks {
			<-completed
		}
		times = append(times, time.Since(started).Seconds())
	}
	slices.Sort(times)
	fmt.Println(times[rounds/2])
}
