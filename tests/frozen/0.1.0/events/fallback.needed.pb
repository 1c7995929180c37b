R
acmekkkkkkkkkkkkkkkk 